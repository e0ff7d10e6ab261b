/** What a bee tells a queen about the control plane that it speaks. */
export const CONTRACT = {
  version: '1.0.0',
  min_compatible_version: '1.0.0',
  deprecation_window_days: 90,
} as const;

/** A peer that names no version predates the field, and speaks 1.0.0. */
export function isCompatible(version: unknown): boolean {
  const named = version ?? '';
  return typeof named === 'string' && /^(1\.\d+\.\d+)?$/.test(named);
}

export function incompatibility(version: unknown): string {
  return `Contract version ${JSON.stringify(version)} is not supported. Use 1.x.y.`;
}
