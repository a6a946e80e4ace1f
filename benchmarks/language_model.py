"""Ask a real llama.cpp server on 127.0.0.1 about the sample, and print what came of it.

It checks the protocol, the schema and the key, with a model too small to be of use. It needs
`llama-server` on the path, and the `gguf` package unless a GGUF file is given.
"""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx2
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.importing.ready_made import fill_with_sample
from annotation.projects.catalogue import change_settings, create_project
from annotation.suggestions.llm import endpoint
from annotation.workspace import Workspace

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert_small_model(target: Path) -> None:
    """llama.cpp's own converter is not in its packages."""
    import gguf  # type: ignore[import-not-found]

    folder = Path(
        snapshot_download(SMALL_MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    )
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {one["content"] for one in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if one in special else kinds.NORMAL for one in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(folder / "model.safetensors").items():
        array = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # The two libraries pair a head's dimensions differently for the rotary embedding.
            halves = array.reshape(-1, 2, head_size // 2, array.shape[1])
            array = halves.swapaxes(1, 2).reshape(array.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if array.ndim == 2 else "F32"]
        writer.add_tensor(
            names.get_name(name, (".weight",)), gguf.quantize(array, kind), None, kind
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(model: Path, key: str, threads: int) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {key} -c 4096 -t {threads} --log-disable"
    server = subprocess.Popen(["llama-server", "-m", model, *options.split()])
    try:
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                if httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@click.command()
@click.option("--gguf", "model", type=click.Path(exists=True, path_type=Path))
@click.option("--requests", default=10, help="For the queue, and again for labelled sentences.")
@click.option("--task", default="terms", type=click.Choice(["terms", "triplets"]))
@click.option("--threads", default=1)
def main(model: Path | None, requests: int, task: str, threads: int) -> None:
    key = secrets.token_hex(16)
    with TemporaryDirectory() as scratch:
        if model is None:
            convert_small_model(model := Path(scratch, "SmolLM2-135M-Instruct.gguf"))
        with closing(Workspace(Path(scratch, "workspace"))) as workspace:
            project = create_project(workspace, OPERATOR, "sample")
            fill_with_sample(workspace, project.id)
            change_settings(workspace, project.id, OPERATOR, task=task)

        def suggest(options: str) -> None:
            click.echo(f"$ rncrf suggest {options}")
            line = ["suggest", "--project", "sample", "--workspace", str(workspace.folder)]
            started = time.monotonic()
            try:
                cli.main([*line, *options.split()], standalone_mode=False)
            except click.ClickException as error:
                error.show()
            click.echo(f"({time.monotonic() - started:.0f} s)\n")

        with llama_server(model, key, threads) as url:
            os.environ |= {endpoint.URL: url, endpoint.MODEL: model.stem, endpoint.KEY: "wrong"}
            suggest("--llm")
            os.environ[endpoint.KEY] = key
            suggest(f"--llm --max-requests {requests}")
            suggest(f"--llm --labelled --max-requests {requests}")
        suggest("--scores")
        files = [path for path in workspace.folder.rglob("*") if path.is_file()]
        click.echo(f"Files with the key: {sum(key.encode() in one.read_bytes() for one in files)}")


if __name__ == "__main__":
    main()
