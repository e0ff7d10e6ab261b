export { SkillDropZone, openAddSkills } from './add/drop-zone.tsx';
export { SkillImportOverlay } from './add/overlay.tsx';
export { pickSkillFolders } from './add/import-flow.tsx';
export { SkillTab } from './skill-tab.ts';
