/* Saved on Windows, in Latin-1 after its mark: é.
#include "in a comment.h" */
#include "scale.h"
#include <offset.h> // in another folder
#include "scale.h"
#ifdef ON_THE_HOST
#include "absent.h"
#endif

#define AFFINE(x) \
    (scaled(x) + OFFSET)

kernel void affine(global REAL *data) {
    data[get_global_id(0)] = AFFINE(data[get_global_id(0)]);
}

kernel void clear(global REAL *data) {
#ifdef BROKEN
    data[0] = misspelt_in_the_file;
#endif
    data[get_global_id(0)] = 0;
}