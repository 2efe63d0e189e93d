import { fork } from 'node:child_process';
import { constants, getPriority, setPriority } from 'node:os';
import { type Channel, createChannel } from '../../protocol/channel';
import { type AnalysisProtocol, analysisProtocol } from '../../server/protocol';
import { log, logError } from '../log';

export interface WorkerConnection {
  channel: Channel<AnalysisProtocol>;
  stop(): void;
}

/**
 * Lowers the worker's priority slightly. Windows rounds it to normal, which avoids starvation in the
 * below-normal class.
 */
const NICENESS = 4;

/**
 * Starts the analysis process. If it exits, `onExit` is called and then its pending requests are rejected. A
 * worker thread would share the host's priority, and its JIT compilation would delay the host's garbage
 * collection.
 */
export function startAnalysisWorker(script: string, onExit: () => void): WorkerConnection {
  const worker = fork(script, {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const channel = createChannel({
    send: (message) => worker.send(message),
    localProtocol: {},
    remoteProtocol: analysisProtocol,
    handlers: {},
    onError: logError,
  });
  const handleExit = () => {
    onExit();
    channel.dispose();
  };
  worker.on('message', channel.receive).on('error', logError).on('close', handleExit);
  worker.stderr?.setEncoding('utf8').on('data', (text: string) => log.error(text));
  if (worker.pid)
    setPriority(worker.pid, Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));
  return {
    channel,
    stop() {
      worker.off('close', handleExit).kill();
      channel.dispose();
    },
  };
}
