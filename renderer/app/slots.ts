import { IconFingerprint, IconGavel, IconCrown, IconWallet, type TablerIcon } from '@tabler/icons-react';
import type { ComponentType } from 'react';
import type { Agent } from '../api/client.ts';
import { CoreSwitch } from '../features/bindu/core-switch.tsx';
import { PythonSettings } from '../features/bindu/python-settings.tsx';
import { CodeTab } from '../features/code/code-tab.tsx';
import { ColonyPage } from '../features/colony/colony-page.tsx';
import { MembershipSection } from '../features/colony/membership.tsx';
import { IdentityPage } from '../features/identity/identity-page.tsx';
import { IdentitySection } from '../features/identity/identity-section.tsx';
import { UnlockPrompt } from '../features/identity/unlock-prompt.tsx';
import { SkillImportOverlay, SkillTab } from '../features/skills/index.ts';
import { AgentModel } from '../features/models/agent-model.tsx';
import { ModelSettings } from '../features/models/model-settings.tsx';
import { NegotiationPage } from '../features/negotiation/negotiation-page.tsx';
import { PaymentsPage } from '../features/payments/payments-page.tsx';
import { PriceSettings } from '../features/payments/price-settings.tsx';
import { RawRpcTab } from '../features/wire/raw-rpc.tsx';

export interface Slot<Props = object> {
  /** Its part of the address. */
  id: string;
  /** A translation key with its namespace, such as `skills:tab`. */
  label: string;
  component: ComponentType<Props>;
}

export interface PageSlot extends Slot {
  icon: TablerIcon;
}

export interface AgentTab extends Slot<{ agent: Agent }> {
  /** It fills the height and does its own scrolling. */
  fill?: boolean;
  when?: (agent: Agent) => boolean;
}

/** Whole screens, listed in the sidebar. */
export const featurePages: PageSlot[] = [
  { id: 'colony', label: 'colony:title', icon: IconCrown, component: ColonyPage },
  { id: 'negotiate', label: 'negotiation:title', icon: IconGavel, component: NegotiationPage },
  { id: 'payments', label: 'payments:title', icon: IconWallet, component: PaymentsPage },
  { id: 'identity', label: 'identity:title', icon: IconFingerprint, component: IdentityPage },
];

export const featureAgentTabs: AgentTab[] = [
  {
    id: 'skill',
    label: 'skills:tab',
    fill: true,
    component: SkillTab,
    when: ({ skills }) => skills.some(({ folder }) => folder),
  },
  { id: 'code', label: 'code:tab', component: CodeTab, when: ({ code }) => Boolean(code) },
  {
    id: 'model',
    label: 'models:tab',
    component: AgentModel,
    when: ({ code, runner, skills }) =>
      (!code && skills.length > 1) || runner === 'prompt' || runner === 'quiz',
  },
  { id: 'rpc', label: 'wire:tab', fill: true, component: RawRpcTab },
];

/** Sections of an agent's Settings tab. */
export const featureAgentSettings: ComponentType<{ agent: Agent }>[] = [
  IdentitySection,
  PriceSettings,
  MembershipSection,
  CoreSwitch,
];

/** Tabs of the Settings screen. */
export const featureSettings: Slot[] = [
  { id: 'models', label: 'models:settingsTab', component: ModelSettings },
  { id: 'python', label: 'bindu:title', component: PythonSettings },
];

/** Mounted once, on every screen. */
export const featureOverlays: ComponentType[] = [SkillImportOverlay, UnlockPrompt];
