export type Conversion = { format: 'pdf' | 'docx'; bytes: Uint8Array } | { format: 'html'; text: string };

export default async function convert(job: Conversion): Promise<string> {
  switch (job.format) {
    case 'pdf':
      return (await import('./pdf.ts')).pdfText(job.bytes);
    case 'docx':
      return (await import('./docx.ts')).docxText(job.bytes);
    case 'html':
      return (await import('./html.ts')).htmlText(job.text);
  }
}
