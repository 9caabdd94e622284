"""Download SmolLM2-135M-Instruct and write it as a GGUF file for llama.cpp, without torch.

Usage: convert_model.py OUT_FILE
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
import safetensors
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# GGUFWriter's setter for each entry of config.json.
ARCHITECTURE = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "layer_norm_rms_eps": "rms_norm_eps",
    "rope_freq_base": "rope_theta",
    "vocab_size": "vocab_size",
    "bos_token_id": "bos_token_id",
    "eos_token_id": "eos_token_id",
}


def fetch(name: str) -> bytes:
    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def describe_tokenizer(out: gguf.GGUFWriter) -> None:
    tokenizer = json.loads(fetch("tokenizer.json"))
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            kinds[added["id"]] = gguf.TokenType.CONTROL
    merges = tokenizer["model"]["merges"]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list([by_id[number] for number in range(len(by_id))])
    out.add_token_types(kinds)
    out.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    out.add_add_bos_token(False)
    out.add_chat_template(json.loads(fetch("tokenizer_config.json"))["chat_template"])


def as_float32(tensor: dict) -> numpy.ndarray:
    """numpy has no bfloat16, which is the upper half of a float32."""
    if tensor["dtype"] != "BF16":
        raise SystemExit(f"{REPOSITORY} now has {tensor['dtype']} weights, and this script reads BF16.")
    halves = numpy.zeros((len(tensor["data"]) // 2, 2), "<u2")
    halves[:, 1] = numpy.frombuffer(tensor["data"], "<u2")
    return halves.view("<f4").reshape(tensor["shape"])


def rotary_order(rows: int, head_size: int) -> numpy.ndarray:
    """Transformers pairs row i of a head with row i + half; llama.cpp wants the two side by side."""
    head, place = numpy.divmod(numpy.arange(rows), head_size)
    return head * head_size + place // 2 + place % 2 * (head_size // 2)


def convert(destination: str) -> None:
    config = json.loads(fetch("config.json"))
    head_size = config["hidden_size"] // config["num_attention_heads"]
    out = gguf.GGUFWriter(destination, "llama")
    out.add_name(REPOSITORY.partition("/")[2])
    out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    out.add_rope_dimension_count(head_size)
    for setter, key in ARCHITECTURE.items():
        getattr(out, f"add_{setter}")(config[key])
    describe_tokenizer(out)
    renamer = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in sorted(safetensors.deserialize(fetch("model.safetensors"))):
        values = as_float32(tensor)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values[rotary_order(len(values), head_size)]
        stored = values.astype(numpy.float16 if values.ndim > 1 else numpy.float32)
        out.add_tensor(renamer.get_name(name.removesuffix(".weight")) + ".weight", stored)
    for write in (out.write_header_to_file, out.write_kv_data_to_file, out.write_tensors_to_file, out.close):
        write()


if __name__ == "__main__":
    convert(sys.argv[1])
