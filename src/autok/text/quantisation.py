"""Make a quantised network treat a text the same in any batch.

Such a network rounds its activations to 8 bits within their range over the whole batch, so a text's
companions would change about one label in a hundred. The ranges are set by a few coordinates that are extreme
in every text. Measuring them once, and keeping them, loses no accuracy.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf import message_factory, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from numpy.typing import NDArray

# The fields of onnx.proto that are changed here; protobuf carries the rest through as they are.
_SCHEMA = """
name: "onnx_fields.proto"
message_type { name: "Model" field { name: "graph" number: 7 type_name: "Graph" } }
message_type {
  name: "Graph"
  field { name: "node" number: 1 type_name: "Node" label: LABEL_REPEATED }
  field { name: "initializer" number: 5 type_name: "Tensor" label: LABEL_REPEATED }
  field { name: "output" number: 12 type_name: "Value" label: LABEL_REPEATED }
}
message_type {
  name: "Node"
  field { name: "input" number: 1 type: TYPE_STRING label: LABEL_REPEATED }
  field { name: "output" number: 2 type: TYPE_STRING label: LABEL_REPEATED }
  field { name: "op_type" number: 4 type: TYPE_STRING }
}
message_type {
  name: "Tensor"
  field { name: "data_type" number: 2 type: TYPE_INT32 }
  field { name: "name" number: 8 type: TYPE_STRING }
  field { name: "raw_data" number: 9 type: TYPE_BYTES }
}
message_type { name: "Value" field { name: "name" number: 1 type: TYPE_STRING } }
"""
_Model: Any = message_factory.GetMessages([text_format.Parse(_SCHEMA, FileDescriptorProto())])["Model"]
_DATA_TYPES = {"float32": 1, "uint8": 2}  # as ONNX numbers them


def with_fixed_ranges(network: bytes, run: Callable[[bytes, list[str]], list[NDArray[Any]]]) -> bytes:
    """`network` with the ranges that it finds in a sample, on which `run` gives a network's named outputs."""
    model = _Model.FromString(network)
    graph = model.graph
    quantisers = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    if not (names := [name for node in quantisers for name in node.output[1:]]):  # scales and zero points
        return network
    for name in names:
        graph.output.add(name=name)
    values = run(model.SerializeToString(), names)
    del graph.output[-len(names) :]
    for name, value in zip(names, values, strict=True):
        graph.initializer.add(name=name, data_type=_DATA_TYPES[value.dtype.name], raw_data=value.tobytes())
    for node in quantisers:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
    return bytes(model.SerializeToString())
