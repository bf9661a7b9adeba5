#!/bin/sh
# Dragging an app to the Trash runs nothing, so this takes iPet out of the agents first.
# Its argument is the app, if that is not in an Applications folder.
set -eu

app=${1:-/Applications/iPet.app}
[ $# -gt 0 ] || [ -d "$app" ] || app=$HOME/Applications/iPet.app
ipet=$app/Contents/MacOS/ipet
if [ ! -x "$ipet" ]; then
    echo "iPet was not found. Run this again with the path of iPet.app after it." >&2
    echo "找不到 iPet。请再运行一次，并在后面加上 iPet.app 的路径。" >&2
    exit 1
fi

printf 'Remove %s? Your settings and memories stay.\n要卸载吗？你的设置和记忆会保留。 [y/N] ' "$app"
read -r answer
case $answer in [yY]*) ;; *) exit 1 ;; esac

"$ipet" uninstall --this-copy --yes
"$ipet" autostart off
"$ipet" quit
for link in /usr/local/bin/ipet "$HOME/.local/bin/ipet"; do
    if [ "$(readlink "$link" || true)" = "$ipet" ]; then
        rm -f "$link" || sudo rm -f "$link"
    fi
done
rm -rf "$app"
echo "iPet is removed. iPet 已卸载。"
