"""The back end for Triton 3.3 and later. hooks.py lists all that it changes in Triton and PyTorch."""
