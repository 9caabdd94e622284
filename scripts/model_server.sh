#!/bin/sh
# Serve the local model on a loopback port, with OpenAI's and Anthropic's APIs. `make parts` installs it.
parts=${FIELDTAPE_PARTS:-${XDG_CACHE_HOME:-$HOME/.cache}/fieldtape}
# One thread, because two slow it to a crawl on a busy machine. The model's own template has no tools.
exec "$parts/llama/bin/llama-server" --model "$parts/smol.gguf" --alias smol --host 127.0.0.1 --port "${1:-18080}" \
  --ctx-size 4096 --threads 1 --parallel 1 --temp 0 --jinja --chat-template-file "$(dirname "$0")/chat_template.jinja"
