"""Compilation, SIMD lanes and random streams for the kernels."""
