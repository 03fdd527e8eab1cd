import { extractText, getDocumentProxy } from 'unpdf';
import { messageOf } from '../../core/result.ts';

export async function pdfText(bytes: Buffer): Promise<string> {
  // At any other verbosity PDF.js prints warnings to stdout, which is the result's.
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: unknown) => {
    throw new Error(`This PDF cannot be read: ${messageOf(error)}`);
  });
  try {
    const { text: pages } = await extractText(document);
    if (pages.every((page) => page.trim() === '')) return '[This PDF holds no text. It may be a scan.]';
    return pages.map((page, index) => `[Page ${index + 1}]\n${page}`).join('\n\n');
  } finally {
    await document.loadingTask.destroy();
  }
}
