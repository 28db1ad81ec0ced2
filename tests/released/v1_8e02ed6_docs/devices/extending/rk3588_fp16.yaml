# Another default precision keeps the chip and its evidence.
extends: rk3588
precision: fp16
