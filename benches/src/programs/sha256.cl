#define RIGHT(x, n) rotate(x, 32u - n)

// The first 16 of `w` are the block.
static void compress(uint *state, uint *w)
{
    for (int i = 16; i < 64; i++) {
        const uint s0 = RIGHT(w[i - 15], 7) ^ RIGHT(w[i - 15], 18) ^ (w[i - 15] >> 3);
        const uint s1 = RIGHT(w[i - 2], 17) ^ RIGHT(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    #pragma unroll
    for (int i = 0; i < 64; i++) {
        const uint t1 = h + (RIGHT(e, 6) ^ RIGHT(e, 11) ^ RIGHT(e, 25)) + ((e & f) ^ (~e & g)) + K[i] + w[i];
        const uint t2 = (RIGHT(a, 2) ^ RIGHT(a, 13) ^ RIGHT(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g; g = f; f = e; e = d + t1; d = c; c = b; b = a; a = t1 + t2;
    }
    state[0] += a; state[1] += b; state[2] += c; state[3] += d; state[4] += e; state[5] += f; state[6] += g; state[7] += h;
}

#define WORD(p) ((uint)(p)[0] << 24 | (uint)(p)[1] << 16 | (uint)(p)[2] << 8 | (p)[3])

__kernel void sha256(__global const uchar *restrict bytes, __global const uint *restrict ends,
                     __global uchar *restrict digests, uint count)
{
    const uint id = get_global_id(0);
    if (id >= count) return;
    __global const uchar *message = bytes + ends[id];
    const uint len = ends[id + 1] - ends[id], rest = len % 64;
    uint state[8], w[64];
    for (int i = 0; i < 8; i++) state[i] = H[i];
    for (uint block = 0; block < len / 64; block++, message += 64) {
        for (int i = 0; i < 16; i++) w[i] = WORD(message + 4 * i);
        compress(state, w);
    }
    uchar tail[128] = {0};
    for (uint i = 0; i < rest; i++) tail[i] = message[i];
    tail[rest] = 0x80;
    const uint end = rest < 56 ? 64 : 128;
    for (int i = 0; i < 8; i++) tail[end - 1 - i] = (ulong)len * 8 >> 8 * i;
    for (uint start = 0; start < end; start += 64) {
        for (int i = 0; i < 16; i++) w[i] = WORD(tail + start + 4 * i);
        compress(state, w);
    }
    for (int i = 0; i < 32; i++) digests[32 * id + i] = state[i / 4] >> (24 - 8 * (i % 4));
}
