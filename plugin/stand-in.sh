# An MCP server without tools, read by run.sh. Claude Code gives a server 30 seconds, and then shuns it for 15 minutes.
# Once the environment is built, it has the client ask for the tools again, and passes the connection to the real server.

changed() {
    printf '{"jsonrpc":"2.0","method":"notifications/%s/list_changed"}\n' tools resources
}

is_ready() {
    [ -n "$is_wanted" ] && [ -e "$venv/ready" ] && [ -x "$venv/bin/python" ]
}

greeting= instructions=
if [ -n "$is_wanted" ]; then
    instructions=$(sed 's/[\\"]/\\&/g' "$root/memvault/agents/server/instructions.txt" | awk '{printf "%s\\n", $0}')
fi
while IFS= read -r request; do
    if [ -n "$greeting" ] && is_ready; then
        { printf '%s\n' "$greeting" '{"jsonrpc":"2.0","method":"notifications/initialized"}' "$request"; exec cat; } |
            "$venv/bin/memvault" mcp | { read -r _; exec cat; }
        exit
    fi
    id=$(printf '%s\n' "$request" | sed -nE 's/.*"id": ?([0-9]+|"[^"]*").*/\1/p')
    case $request in
    *'"initialize"'*)
        greeting=$request
        protocol=$(printf '%s\n' "$request" | sed -E 's/.*"protocolVersion": ?("[^"]*").*/\1/')
        offers='{"tools":{"listChanged":true},"resources":{"listChanged":true}}'
        about="{\"name\":\"memvault\",\"version\":\"$version\"}"
        reply="\"result\":{\"protocolVersion\":$protocol,\"capabilities\":$offers,\"serverInfo\":$about,\"instructions\":\"$instructions\"}"
        ;;
    *'"notifications/initialized"'*)
        [ -z "$is_wanted" ] || { until is_ready; do kill -0 $$ && sleep 1 || exit; done; changed; } 2>/dev/null </dev/null &
        ;;
    *'"tools/list"'*) reply='"result":{"tools":[]}' ;;
    *'"resources/list"'*) reply='"result":{"resources":[]}' ;;
    *'"ping"'*) reply='"result":{}' ;;
    *) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done
exit 0
