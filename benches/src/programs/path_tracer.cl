enum { DIFFUSE, METAL, GLASS, LIGHT };
typedef struct { float center[3], radius, color[3], parameter; uint kind; } Sphere;

// OpenCL's own `dot` and `normalize` round differently.
static float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static float3 unit(float3 v) { return (1.0f / sqrt(dot3(v, v))) * v; }
static float3 mirror(float3 v, float3 normal) { return v - 2.0f * dot3(v, normal) * normal; }

static uint random_bits(ulong *state)
{
    const ulong s = *state = *state * 6364136223846793005ul + 1442695040888963407ul;
    return rotate((uint)(((s >> 18) ^ s) >> 27), -(uint)(s >> 59));
}

static float fraction(ulong *state) { return (random_bits(state) >> 8) * 0x1p-24f; }

static float3 random_direction(ulong *state)
{
    for (;;) {
        const float x = fraction(state), y = fraction(state), z = fraction(state);
        const float3 point = 2.0f * (float3)(x, y, z) - 1.0f;
        const float square = dot3(point, point);
        if (square >= 1e-6f && square < 1.0f) return unit(point);
    }
}

static float3 radiance(float3 origin, float3 direction, __global const Sphere *restrict world, uint len, ulong *state)
{
    float3 filter = 1.0f;
    for (uint bounce = 0; bounce < 16; bounce++) {
        float nearest = INFINITY;
        int found = -1;
        for (uint i = 0; i < len; i++) {
            const float3 offset = vload3(0, world[i].center) - origin;
            const float middle = dot3(direction, offset);
            const float discriminant = middle * middle - (dot3(offset, offset) - world[i].radius * world[i].radius);
            if (discriminant < 0.0f) continue;
            const float root = sqrt(discriminant);
            const float distance = middle - root >= 1e-3f ? middle - root : middle + root;
            if (distance >= 1e-3f && distance < nearest) {
                nearest = distance;
                found = i;
            }
        }
        if (found < 0) {
            const float height = sqrt(fmax(direction.y, 0.0f));
            return filter * ((1.0f - height) * (float3)(0.9f, 0.8f, 0.7f) + height * (float3)(0.1f, 0.3f, 0.7f));
        }
        __global const Sphere *sphere = world + found;
        filter *= vload3(0, sphere->color);
        if (sphere->kind == LIGHT) return filter;
        origin += nearest * direction;
        float3 normal = (1.0f / sphere->radius) * (origin - vload3(0, sphere->center));
        const bool is_outside = dot3(direction, normal) < 0.0f;
        if (!is_outside) normal = -normal;
        if (sphere->kind == DIFFUSE) {
            direction = normal + random_direction(state);
        } else if (sphere->kind == METAL) {
            direction = mirror(direction, normal) + sphere->parameter * random_direction(state);
            if (!(dot3(direction, normal) > 0.0f)) break;
        } else {
            const float ratio = is_outside ? 1.0f / sphere->parameter : sphere->parameter;
            const float r = (1.0f - ratio) / (1.0f + ratio), m = 1.0f + dot3(direction, normal);
            const float reflected = r * r + (1.0f - r * r) * (m * ((m * m) * (m * m)));
            const float cosine = fmin(-dot3(direction, normal), 1.0f);
            const float square = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
            if (square >= 0.0f && fraction(state) > reflected)
                direction = ratio * direction + (ratio * cosine - sqrt(square)) * normal;
            else
                direction = mirror(direction, normal);
        }
        direction = unit(direction);
    }
    return 0.0f;
}

__kernel void path_tracer(__global const float *restrict world, uint len, uint samples,
                          __global uchar *restrict picture, uint width, uint height)
{
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    ulong state = y << 16 | x;
    random_bits(&state);
    float3 total = 0.0f;
    for (uint sample = 0; sample < samples; sample++) {
        const float right = (x + fraction(&state) - width / 2.0f) / height;
        const float up = 0.3f - (y + fraction(&state)) / height;
        total += radiance((float3)(0.0f, 1.7f, 7.0f), unit((float3)(right, up, -1.6f)), (__global const Sphere *)world, len, &state);
    }
    vstore3(convert_uchar3_sat(256.0f * sqrt((1.0f / samples) * total)), y * width + x, picture);
}
