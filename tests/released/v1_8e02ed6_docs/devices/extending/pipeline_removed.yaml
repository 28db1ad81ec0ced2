extends: hailo-8l
pipeline: null
cores: 4
