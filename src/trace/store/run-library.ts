import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { writeFileAtomically } from '../../common/atomic-write';
import { tryParseJson } from '../../common/json-or-text';
import { runModeSchema } from '../events';
import { RUN_FILE_MODE, RUN_FILE_SUFFIX } from './file-format';

/** Stored in a sidecar file, so that listing or renaming runs does not access the run files. */
const labelSchema = z.object({
  /** Given by the user. */
  name: z.string().optional(),
  title: z.string(),
  mode: runModeSchema.optional(),
  badge: z.string().optional(),
  startedAt: z.number(),
  status: z.enum(['completed', 'failed', 'stopped', 'unfinished']),
  totals: z.string().optional(),
  duration: z.number().optional(),
});
export type RunLabel = z.infer<typeof labelSchema>;
export type RunLibraryEntry = RunLabel & { path: string };

const MAX_DISPOSABLE_RUNS = 20;
const getLabelPath = (path: string) => `${path}.json`;

function readLabel(path: string): RunLabel {
  const text = existsSync(getLabelPath(path)) ? readFileSync(getLabelPath(path), 'utf8') : '';
  const label = labelSchema.safeParse(tryParseJson(text)).data;
  return (
    label ?? {
      title: basename(path, RUN_FILE_SUFFIX),
      startedAt: statSync(path).mtimeMs,
      status: 'unfinished',
    }
  );
}

/** The runs in a workspace's private storage. */
export class RunLibrary {
  private cache: Map<string, RunLabel> | undefined;

  constructor(private readonly directory: string) {}

  createRunPath() {
    const time = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
    return join(this.directory, `${time}-${randomUUID().slice(0, 8)}${RUN_FILE_SUFFIX}`);
  }

  /** The newest first. */
  list(): RunLibraryEntry[] {
    return Array.from(this.labels, ([path, label]) => ({ ...label, path })).sort(
      (a, b) => b.startedAt - a.startedAt,
    );
  }

  find(path: string) {
    return this.labels.get(path);
  }

  /** Keeps the name that the run has, unless `label` holds one. */
  save(path: string, label: RunLabel) {
    const saved = { name: this.find(path)?.name, ...label };
    this.labels.set(path, saved);
    writeFileAtomically(getLabelPath(path), JSON.stringify(saved), { mode: RUN_FILE_MODE, fsync: false });
  }

  delete(path: string) {
    rmSync(path, { force: true });
    rmSync(getLabelPath(path), { force: true });
    this.labels.delete(path);
  }

  /** Deletes old rehearsals and replays, except those that are named or for which `isInUse` is true. */
  prune(isInUse: (path: string) => boolean) {
    const disposableRuns = this.list().filter(
      ({ mode, name }) => (mode === 'rehearsal' || mode === 'replay') && !name,
    );
    for (const { path } of disposableRuns.slice(MAX_DISPOSABLE_RUNS)) {
      if (!isInUse(path)) this.delete(path);
    }
  }

  private get labels() {
    this.cache ??= new Map(
      (existsSync(this.directory) ? readdirSync(this.directory) : [])
        .filter((name) => name.endsWith(RUN_FILE_SUFFIX))
        .map((name) => [join(this.directory, name), readLabel(join(this.directory, name))]),
    );
    return this.cache;
  }
}
