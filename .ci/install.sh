# shellcheck shell=bash
# Installers for the tools that .ci/run uses. Each does nothing when its tool is already there.

golangci_lint_version=2.15.0
tool_bin=${XDG_CACHE_HOME:-$HOME/.cache}/respool-ci/bin

# Built outside the module, to keep its many dependencies out of go.mod.
install_golangci_lint() {
	if [[ $("$tool_bin/golangci-lint" version --short 2>/dev/null) == "$golangci_lint_version" ]]; then return; fi
	echo "Building golangci-lint $golangci_lint_version, which takes a few minutes."
	GOBIN=$tool_bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_lint_version"
}

install_node_tools() {
	local stamp=.ci/node_modules/.installed wanted
	wanted=$(cat .ci/package.json .ci/package-lock.json | cksum)
	if [[ -f $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
	(cd .ci && npm ci --ignore-scripts --include=dev)
	echo "$wanted" >"$stamp"
}

# Needed as root only.
install_iproute() {
	if command -v ip >/dev/null; then return; fi
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends iproute2
}

install_chromium() {
	if command -v chromium >/dev/null; then return; fi
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	if ((EUID != 0)); then as_root=(sudo -n "${as_root[@]}"); fi
	if ! { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq --no-install-recommends chromium fonts-liberation; }; then
		echo "Could not install Chromium. Put it on PATH as \"chromium\" and run this again." >&2
		return 1
	fi
}
