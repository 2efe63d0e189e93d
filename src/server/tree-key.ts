import type { TreeRef } from '../tree/model';

export function formatTreeKey({ file, variable }: TreeRef): string {
  return `${file}:${variable}`;
}
