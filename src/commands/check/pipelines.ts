import path from 'node:path';
import { entriesOf } from '../../os/files.ts';
import { readText } from '../../os/repository.ts';
import { PLACEHOLDER } from '../init/source.ts';

const FOLDERS = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows', '.gitlab'];

/** Each `file:line` where a pipeline still names the placeholder in place of the runner's address. */
export function leftoverPlaceholders(checkout: string): string[] {
  const files = FOLDERS.flatMap((folder) =>
    entriesOf(path.join(checkout, folder)).map(({ name }) => `${folder}/${name}`),
  );
  return [...files, '.gitlab-ci.yml']
    .filter((file) => /\.ya?ml$/.test(file))
    .flatMap((file) =>
      readText(path.join(checkout, file))
        .split('\n')
        .flatMap((line, index) =>
          line.includes(PLACEHOLDER.repository) && !/^\s*#/.test(line) ? `${file}:${index + 1}` : [],
        ),
    );
}
