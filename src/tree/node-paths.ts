/** Allocates unique node paths within one tree. */
export class NodePathAllocator {
  private readonly useCounts = new Map<string, number>([['', 1]]);

  /** `name` is undefined when it is not known. */
  allocatePath(parent: string, name: string | undefined): string {
    const basePath = (parent ? `${parent}/` : '') + (name || '?');
    let path = basePath;
    while (this.useCounts.has(path)) {
      const count = (this.useCounts.get(basePath) ?? 0) + 1;
      this.useCounts.set(basePath, count);
      path = `${basePath}#${count}`;
    }
    this.useCounts.set(path, 1);
    return path;
  }

  get count(): number {
    return this.useCounts.size;
  }
}

/** A subagent shared at every level doubles the tree each time, so a short file can declare any number. */
export const MAX_NODES = 100_000;
export const MAX_DEPTH = 200;
