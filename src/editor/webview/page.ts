import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { decodeFromTransport, encodeForTransport } from '../../common/exact-json';
import { type Channel, type ChannelOptions, createChannel, type Protocol } from '../../protocol/channel';
import { logError } from '../log';

export type Bundle = 'graph' | 'trace' | 'compare';

/** Loads a bundle into a webview and connects to it. Disposing the channel disconnects. */
export function mountPage<Host extends Protocol, Page extends Protocol>(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  bundle: Bundle,
  protocol: Pick<ChannelOptions<Host, Page>, 'localProtocol' | 'remoteProtocol' | 'handlers'>,
): Channel<Page> {
  const distUri = vscode.Uri.joinPath(extensionUri, 'dist');
  const getAssetUri = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(distUri, name));
  const nonce = randomUUID();
  const contentSecurityPolicy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;

  const channel = createChannel({
    ...protocol,
    send: (message) => void webview.postMessage(encodeForTransport(message)),
    onError: logError,
  });
  const listener = webview.onDidReceiveMessage((message) => channel.receive(decodeFromTransport(message)));
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [distUri] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy}">
<title>Agent Tree ${bundle}</title>
<link rel="stylesheet" href="${getAssetUri(`${bundle}.css`)}">
</head>
<body data-page="${bundle}">
<div id="root"></div>
<script nonce="${nonce}" src="${getAssetUri(`${bundle}.js`)}"></script>
</body>
</html>`;

  return {
    ...channel,
    dispose() {
      listener.dispose();
      channel.dispose();
    },
  };
}
