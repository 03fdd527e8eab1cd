import fs from 'node:fs';
import path from 'node:path';

/** A path in the runner's own package. This code runs from src/, dist/ or dist/chunks/, so it looks upwards. */
export function installed(relative: string, folder = import.meta.dirname): string {
  const isRoot = fs.existsSync(path.join(folder, 'package.json')) || folder === path.dirname(folder);
  return isRoot ? path.join(folder, relative) : installed(relative, path.dirname(folder));
}
