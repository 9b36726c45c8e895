"""The kinds of legal traffic whose checking is timed."""

import acp_trace
import dsh_log
import lsp_trace
import magi_trace
import mcp_calls
import mcp_trace
from measure import Writer

# By a name that starts with the protocol's.
TRAFFIC: dict[str, Writer] = {
    "MCP, plain calls": mcp_calls.write,
    "MCP, streamed progress": mcp_trace.write,
    "LSP, editing": lsp_trace.write,
    "ACP, prompts and tools": acp_trace.write,
    "magi, short turns": magi_trace.write_short_turns,
    "magi, streamed turns": magi_trace.write,
    "dsh, streamed turns": dsh_log.write_trace,
    "dsh, session log": dsh_log.write,
}
