// Loaded ahead of every Node program in a project, through NODE_OPTIONS.
import { registerHooks } from 'node:module';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../base/package-path.ts';
import { STOCK_SDKS } from './stock-sdks.ts';

const url = pathToFileURL(packagePath('out', 'node', 'stand-in.js')).href;

registerHooks({
  resolve: (specifier, context, next) =>
    STOCK_SDKS.includes(specifier) ? { url, shortCircuit: true } : next(specifier, context),
});
