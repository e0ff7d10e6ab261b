export function addSkill(): void {}
