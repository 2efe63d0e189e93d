import type * as vscode from 'vscode';
import type * as z from 'zod';
import { decodeFromTransport, encodeForTransport } from '../../common/exact-json';
import type { TreeRef } from '../../tree/model';
import { formatTreeKey } from '../analysis/analysis';

/** Stores one value per tree in the workspace state. */
export class TreeStateStore<Value> {
  constructor(
    private readonly state: vscode.Memento,
    private readonly name: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  get(tree: TreeRef): Value | undefined {
    return this.schema.safeParse(decodeFromTransport(this.state.get(this.getStorageKey(tree)))).data;
  }

  set(tree: TreeRef, value: Value): Thenable<void> {
    return this.state.update(this.getStorageKey(tree), encodeForTransport(value));
  }

  private getStorageKey(tree: TreeRef): string {
    return `${this.name}:${formatTreeKey(tree)}`;
  }
}
