/** The entry point of the analysis process, which exits when the extension host disconnects. */

import { loadParser } from '../project/load-parser';
import { createChannel } from '../protocol/channel';
import { createEditHandlers } from './edit-handlers';
import { LiveTrees } from './live-trees';
import { analysisProtocol } from './protocol';

// Node buffers messages until a listener is added. An error here ends the process, and the host logs it.
void loadParser().then((parser) => {
  const trees = new LiveTrees(parser);
  const channel = createChannel({
    send: (message) => process.send?.(message),
    localProtocol: analysisProtocol,
    remoteProtocol: {},
    handlers: {
      update: (changes) => trees.update(changes),
      getStaticTree: (ref) => trees.getStaticTree(ref),
      resolveProgram: (program) => trees.resolveProgram(program),
      ...createEditHandlers(trees),
    },
    onError(error) {
      throw error;
    },
  });
  process.on('message', channel.receive);
});
