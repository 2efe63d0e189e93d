"""Runs `phoenix serve` on a loopback port, with its data in the working directory and no telemetry."""

import os
import sys

os.environ.update(
    PHOENIX_HOST="127.0.0.1",
    PHOENIX_PORT=sys.argv[1],
    PHOENIX_WORKING_DIR=os.getcwd(),
    PHOENIX_TELEMETRY_ENABLED="false",
    PHOENIX_ALLOW_EXTERNAL_RESOURCES="false",
    PHOENIX_DISABLE_AGENT_ASSISTANT="true",
    PHOENIX_AGENTS_DISABLE_BASH="true",
)

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main


async def do_not_listen(self):
    pass


# The gRPC collector binds to every interface, whatever PHOENIX_HOST says.
GrpcServer.__aenter__ = do_not_listen
sys.argv = ["phoenix", "serve"]
main()
