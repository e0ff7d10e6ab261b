export interface Conversion {
  format: 'pdf' | 'docx' | 'html' | 'legacy-text';
  bytes: Uint8Array;
}

export default async function convert(job: Conversion): Promise<string> {
  switch (job.format) {
    case 'pdf':
      return (await import('./pdf.ts')).pdfText(job.bytes);
    case 'docx':
      return (await import('./docx.ts')).docxText(job.bytes);
    case 'html':
      return (await import('./html.ts')).pageText(job.bytes);
    case 'legacy-text':
      return (await import('./legacy-text.ts')).legacyText(job.bytes);
  }
}
