import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

const commonJs = { format: 'cjs', entryFileNames: '[name].cjs' } as const;

export default defineConfig({
  main: {
    build: {
      outDir: 'out/desktop',
      externalizeDeps: false,
      rolldownOptions: { input: { index: 'main/desktop/index.ts' }, output: commonJs },
    },
  },
  preload: {
    build: { rolldownOptions: { input: { index: 'preload/index.ts' }, output: commonJs } },
  },
  renderer: {
    root: 'renderer',
    plugins: [react()],
    build: {
      minify: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1500,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
});
