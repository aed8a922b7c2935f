"""Kernel-MVMT: multi-view, multi-task kernel least squares."""
