extends: hailo-8l
sram_kib: 16384
pipeline: {controllers: 12, kib_per_controller: null}
