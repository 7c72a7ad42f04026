enum { FLUID, WALL, INLET };
__constant int DX[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITES[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float WEIGHTS[] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

static float equilibrium(int i, float density, float u, float v)
{
    const float along = DX[i] * u + DY[i] * v;
    return WEIGHTS[i] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (u * u + v * v));
}

__kernel void flow(float omega, float inflow_u, float inflow_v, __global const uchar *restrict sites,
                   __global const float *restrict old, __global float *restrict next, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const int xs[] = {x + 1 < width ? x + 1 : 0, x, x ? x - 1 : width - 1};
    const int ys[] = {y + 1 < height ? y + 1 : 0, y, y ? y - 1 : height - 1};
    float shares[9], density = 0.0f, u = 0.0f, v = 0.0f;
    #pragma unroll
    for (int i = 0; i < 9; i++) {
        shares[i] = old[(i * height + ys[DY[i] + 1]) * width + xs[DX[i] + 1]];
        density += shares[i];
        u += shares[i] * DX[i];
        v += shares[i] * DY[i];
    }
    u /= density;
    v /= density;
    const uchar site = sites[y * width + x];
    #pragma unroll
    for (int i = 0; i < 9; i++)
        next[(i * height + y) * width + x] =
            site == WALL ? shares[OPPOSITES[i]]
            : site == INLET ? equilibrium(i, 1.0f, inflow_u, inflow_v)
            : shares[i] + omega * (equilibrium(i, density, u, v) - shares[i]);
}
