import * as fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.SKEP_TEST_SEED ?? 20270102) });
