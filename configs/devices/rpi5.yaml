name: rpi5
description: Like the four Cortex-A76 cores of a Raspberry Pi 5, under ncnn
family: rpi5
cores: 4
work_rates:
  convolution: {fp16: 0.611, fp32: 0.655, int8: 0.662}
  pointwise: {fp16: 0.799, fp32: 0.667, int8: 0.501}
  first-layer: {fp16: 0.699, fp32: 0.657, int8: 0.555}
  depthwise: {fp16: 0.529, fp32: 0.562, int8: 0.504}
  grouped: {fp16: 0.633, fp32: 0.636, int8: 0.566}
  dilated: {fp16: 0.676, fp32: 0.667, int8: 0.593}
  transposed: {fp16: 0.676, fp32: 0.667, int8: 0.593}
  convolution-3d: {fp16: 0.676, fp32: 0.667, int8: 0.593}
  matrix-product: {fp16: 0.676, fp32: 0.667, int8: 0.593}
  matrix-vector: {fp16: 0.669, fp32: 0.665, int8: 0.594}
  attention: {fp16: 0.674, fp32: 0.665, int8: 0.592}
  recurrent: 0.694
  output-stage: {fp16: 0.583, fp32: 0.671, int8: 0.649}
  product-outputs: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  gathering: {fp16: 0.651, fp32: 0.734, int8: 0.714}
  fused-add: {fp16: 0.635, fp32: 0.721, int8: 0.701}
  table: {fp16: 0.244, fp32: 0.337, int8: 0.328}
  elementwise: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  broadcast: {fp16: 0.598, fp32: 0.687, int8: 0.668}
  thin: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  softmax: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  normalization: {fp16: 0.588, fp32: 0.677, int8: 0.659}
  reduction: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  pooling: {fp16: 0.541, fp32: 0.62, int8: 0.586}
  nearest-resize: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  bilinear-resize: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  transpose: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  pixel-shuffle: {fp16: 0.613, fp32: 0.701, int8: 0.682}
  copy: {fp16: 0.609, fp32: 0.696, int8: 0.676}
  conversion: 0.701
  weights: {fp16: 1.07, fp32: 0.794, int8: 0.727}
  activations: {fp16: 0.748, fp32: 0.652, int8: 0.553}
  spills: {fp16: 0.276, fp32: 0.323, int8: 0.295}
  sram: {fp16: 0.934, fp32: 0.588, int8: 0.343}
  layer-overhead: 0.553
  inference-overhead: 0.693
provenance:
  cores: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
