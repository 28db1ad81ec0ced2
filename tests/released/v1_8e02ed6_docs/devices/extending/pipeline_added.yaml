extends: stm32n6
cores: 16
pipeline: {controllers: 16}
