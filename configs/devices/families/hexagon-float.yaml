family: hexagon
precision_rates: {fp16: 0.35}
vector_precision_rates: {fp16: 0.5}
array:
  pixels: [4, 4]
provenance:
  precision_rates.fp16: 'assumed: a product of two 16-bit numbers takes about three times as long as one of 8 bits'
  vector_precision_rates.fp16: 'assumed: twice the bytes take twice the time'
