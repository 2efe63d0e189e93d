import { expect, test } from 'vitest';
import * as z from 'zod';
import { ChannelClosedError, createChannel } from '../../../src/protocol/channel';

const serverProtocol = {
  double: { params: z.number(), result: z.number() },
  hang: { params: z.null(), result: z.null() },
  note: { params: z.string() },
};

function connectChannels() {
  const errors = [];
  const onError = (error) => errors.push(error);
  const server = createChannel({
    send: (message) => client.receive(structuredClone(message)),
    localProtocol: serverProtocol,
    remoteProtocol: {},
    handlers: {
      double: (value) => {
        if (value < 0) throw new Error('negative');
        return value * 2;
      },
      hang: () => new Promise(() => {}),
      note: () => {},
    },
    onError,
  });
  const client = createChannel({
    send: (message) => server.receive(structuredClone(message)),
    localProtocol: {},
    remoteProtocol: serverProtocol,
    handlers: {},
    onError,
  });
  return { client, errors };
}

test('each request gets its own reply or error', async () => {
  const { client } = connectChannels();
  expect(await Promise.all([client.request('double', 1), client.request('double', 4)])).toEqual([2, 8]);
  await expect(client.request('double', -1)).rejects.toThrow('negative');
});

test('a message that violates the protocol is rejected', async () => {
  const { client, errors } = connectChannels();
  await expect(client.request('double', 'one')).rejects.toThrow('expected number');
  await expect(client.request('constructor', null)).rejects.toThrow('Unknown method');
  client.notify('note', 3);
  client.receive('noise');
  expect(errors).toHaveLength(2);
});

test('dispose rejects pending requests', async () => {
  const { client } = connectChannels();
  const pending = client.request('hang', null);
  client.dispose();
  await expect(pending).rejects.toBeInstanceOf(ChannelClosedError);
});
