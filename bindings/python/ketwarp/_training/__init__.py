"""The library's differentiable operation, and its wrappers for PyTorch, JAX and Autograd.

Only a framework's own wrapper imports that framework.
"""
