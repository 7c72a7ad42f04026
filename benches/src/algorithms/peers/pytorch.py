"""Times PyTorch on CUDA. Answers each line `name size...` with the seconds for one run."""

import statistics
import sys
import time

import torch

torch.backends.cuda.matmul.allow_tf32 = False


def scan(length):
    values, out = torch.rand(2, length, device="cuda")
    return lambda: torch.cumsum(values, 0, out=out)


def sort(length):
    keys = torch.randint(-(2**31), 2**31, (length,), device="cuda", dtype=torch.int32)
    return lambda: torch.sort(keys)


def sgemm(m, n, k):
    a, b, c = (torch.rand(*shape, device="cuda") - 0.5 for shape in [(m, k), (k, n), (m, n)])
    return lambda: torch.mm(a, b, out=c)


def fft(width, height, batch):
    points = torch.rand(batch, height, width, device="cuda", dtype=torch.complex64)
    return lambda: torch.fft.fftn(points, dim=(1, 2) if height > 1 else 2)


def turn(run, runs):
    start = time.perf_counter()
    for _ in range(runs):
        run()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs


print(torch.cuda.get_device_name(), flush=True)
for line in sys.stdin:
    name, *sizes = line.split()
    run = {"scan": scan, "sort": sort, "sgemm": sgemm, "fft": fft}[name](*map(int, sizes))
    turn(run, 2)
    runs = int(0.01 / turn(run, 4)) + 1
    print(statistics.median(turn(run, runs) for _ in range(15)), flush=True)
