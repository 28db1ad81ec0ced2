family: rknn
toolchain: RKLLM 1.3.0, with the operators of RKNN-Toolkit2 2.3.2
