import { lazy } from 'react';

export const SkillTab = lazy(async () => ({
  default: (await import('./editor/agent-skills.tsx')).AgentSkills,
}));
