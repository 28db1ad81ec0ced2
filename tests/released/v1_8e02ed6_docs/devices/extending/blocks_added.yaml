extends: rk3588
blocks: {largest: [16, 16, 64], elementwise: [16, 16, 2048], buffers_kib: [[32, 32]]}
