"""Drive the main job with the official MCP client, and print what came back as JSON.

Arguments: the way to connect, the server's program, its uid, the model, the weather.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

mode, program, uid, model, weather = sys.argv[1:]
command = [program]
if int(uid) != os.geteuid():
    command = ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups", program]


async def main():
    progress = []

    async def on_progress(done, _total, _message):
        progress.append(done)

    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=on_progress)
            assert result.is_error != result.structured_content["ok"]
            return result.structured_content

        tools = [tool.name for tool in (await client.list_tools()).tools]
        submitted = await call("run_simulation", osm_path=model, epw_path=weather, annual=True)
        run_id = submitted["run_id"]
        seen = {
            "tools": tools,
            "submitted": submitted,
            "run": (await call("get_run_status", run_id=run_id, wait_seconds=170))["run"],
            "summary": await call("extract_summary_metrics", run_id=run_id),
            "end_uses": await call("extract_end_use_breakdown", run_id=run_id, units="SI"),
            "refusal": await call("get_run_status", run_id="none"),
            "progress": progress,
        }
    json.dump(seen, sys.stdout)


asyncio.run(main())
