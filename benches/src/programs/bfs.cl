__kernel void bfs(__global const uint *restrict offsets, __global const uint *restrict edges,
                  __global const uint *restrict frontier, uint len, uint depth,
                  __global uint *levels, __global uint *restrict next, __global uint *count)
{
    const uint id = get_global_id(0);
    if (id >= len) return;
    const uint from = frontier[id], end = offsets[from + 1];
    for (uint edge = offsets[from]; edge < end; edge++) {
        const uint node = edges[edge];
        if (levels[node] == UINT_MAX && atomic_cmpxchg(levels + node, UINT_MAX, depth) == UINT_MAX)
            next[atomic_inc(count)] = node;
    }
}
