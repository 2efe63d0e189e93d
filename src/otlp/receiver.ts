/** An OTLP/HTTP receiver that accepts only local programs. */

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createUnzip } from 'node:zlib';
import { getErrorMessage } from '../common/error-message';
import type { OtlpSpan } from './otlp-span';
import { encodeStatus } from './protobuf';
import { readSpans } from './read-spans';
import { TooManySpansError } from './span-set';

const MAX_BODY_MB = 64;
const MAX_BODY_BYTES = MAX_BODY_MB * 2 ** 20;
const PROTOBUF_TYPE = 'application/x-protobuf';
const JSON_TYPE = 'application/json';
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const createTooLargeError = () =>
  new HttpError(413, `The request body must be at most ${MAX_BODY_MB} MB, before and after decompression.`);
const getContentType = ({ headers }: IncomingMessage) =>
  headers['content-type']?.split(';')[0]?.trim().toLowerCase();

function checkHeaders(request: IncomingMessage) {
  const { headers, method, url } = request;
  // Browsers send `Origin` or `Sec-Fetch-Site`, and DNS rebinding shows in `Host`.
  if (headers.origin || headers['sec-fetch-site'] || !LOOPBACK_HOST.test(headers.host ?? '')) {
    throw new HttpError(403, 'Requests from web pages are rejected.');
  }
  if (url?.split('?')[0] !== '/v1/traces')
    throw new HttpError(404, 'Unknown path. Send traces to /v1/traces.');
  if (method !== 'POST') throw new HttpError(405, 'Unsupported method. Send traces with POST.');
  if (getContentType(request) !== PROTOBUF_TYPE && getContentType(request) !== JSON_TYPE) {
    throw new HttpError(415, `The content type must be ${PROTOBUF_TYPE} or ${JSON_TYPE}.`);
  }
  if (!/^(gzip|deflate|identity)$/i.test(headers['content-encoding'] ?? 'identity')) {
    throw new HttpError(415, 'The content encoding must be gzip or deflate, or none.');
  }
  if (Number(headers['content-length']) > MAX_BODY_BYTES) throw createTooLargeError();
}

async function readLimitedStream(source: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw createTooLargeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const body = await readLimitedStream(request.iterator({ destroyOnReturn: false }));
  return /gzip|deflate/i.test(request.headers['content-encoding'] ?? '')
    ? readLimitedStream(createUnzip().end(body))
    : body;
}

export interface ReceiverOptions {
  /** 0 selects any free port. */
  port: number;
  /** Called only for a request that is valid as a whole. The response is sent once the result settles. */
  onSpans(spans: OtlpSpan[]): unknown;
  onRejected(status: number, reason: string): void;
}

export interface Receiver {
  /** The endpoint for an exporter, which appends `/v1/traces`. */
  url: string;
  close(): void;
}

/** Rejects if `port` is in use. */
export async function startReceiver({ port, onSpans, onRejected }: ReceiverOptions): Promise<Receiver> {
  async function handleRequest(request: IncomingMessage, response: ServerResponse) {
    const isJson = getContentType(request) !== PROTOBUF_TYPE;
    const headers = { 'content-type': isJson ? JSON_TYPE : PROTOBUF_TYPE };
    try {
      checkHeaders(request);
      await onSpans(readSpans(await readBody(request), isJson ? 'json' : 'protobuf'));
      response.writeHead(200, headers).end(isJson ? '{}' : '');
    } catch (error) {
      const message = getErrorMessage(error);
      const status =
        error instanceof HttpError ? error.status : error instanceof TooManySpansError ? 413 : 400;
      onRejected(status, message);
      request.resume();
      response.writeHead(status, headers).end(isJson ? JSON.stringify({ message }) : encodeStatus(message));
    }
  }
  const server = createServer(handleRequest).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
