import { expect, test } from 'vitest';
import { packagePath } from '../../main/base/package-path.ts';
import * as sdk from '../../sdk/index.ts';

test('a worker program finds the spec loader and the contract under their stock names', async () => {
  const spec = await sdk.SpecLoader.load(packagePath('examples', 'bee', 'bee.yaml'));
  expect(sdk.BeeSpecSchema.parse(spec)).toEqual(spec);
  expect(sdk.CONTROL_PLANE_CONTRACT).toEqual({
    version: sdk.CONTROL_PLANE_CONTRACT_VERSION,
    min_compatible_version: sdk.CONTROL_PLANE_MIN_COMPATIBLE_VERSION,
    deprecation_window_days: sdk.CONTROL_PLANE_DEPRECATION_WINDOW_DAYS,
  });
  expect([null, '', '1.2.3'].map(sdk.resolveControlPlaneContractVersion)).toEqual([
    '1.0.0',
    '1.0.0',
    '1.2.3',
  ]);
  expect(new sdk.TimeoutError('Late.')).toBeInstanceOf(sdk.TaskError);
});
