#!/usr/bin/env bash
# Makes live.svg from a real run: a first deploy of the example shop, whose web server crashes.
# Needs settle, tmux and freeze on PATH. It uses a sandbox of its own.
set -euo pipefail
docs=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
cd "$work"

export SETTLE_SANDBOX_DIR=$work/sandbox
terminal() { tmux -S "$work/tmux" -u "$@"; }
trap 'terminal kill-server; settle sandbox down; rm -r "$work"' EXIT

# freeze ends a colour only at a full reset, and names a clip path that it does not define.
draw() {
	printf '%s' "$(sed 's/\[39m/[0m/g' frame)" |
		freeze --language ansi --font.family 'DejaVu Sans Mono,Menlo,Consolas,monospace' --border.radius 8 --output frame.svg
	sed 's/ clip-path="[^"]*"//' frame.svg >"$docs/live.svg"
}

settle sandbox up
eval "$(settle sandbox env)"
cp -R "$docs/../examples/shop" shop
sed -i.bak 's/1.27-alpine/crash/' shop/web.yaml

command='settle apply -a shop -n shop -f shop/'
terminal new-session -d -x 100 -y 24 "echo '\$ $command'; $command; sleep 60"
for _ in $(seq 300); do
	terminal capture-pane -e -p >frame
	if grep -q 'keeps crashing' frame; then
		draw
		exit
	fi
	sleep 0.1
done
echo "The live view never showed the crash." >&2
exit 1
