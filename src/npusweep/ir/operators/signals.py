"""The output shape of an STFT. onnx's own schema refuses some inputs that onnxruntime accepts."""

from npusweep.ir.shapes.facts import Call, Fact


def stft_shape(call: Call) -> list[Fact]:
    batch, samples, *_ = call.shape()
    frame = call.array(3).item() if call.has(3) else call.shape(2)[0]
    step = call.array(1).item()
    frames = (samples + (step + frame * -1)) // step
    return call.like_input([batch, frames, frame // 2 + 1 if call.attribute("onesided", 1) else frame, 2])
