import i18next, { type Resource, type ResourceKey } from 'i18next';
import { initReactI18next } from 'react-i18next';

export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' };
const STORAGE_KEY = 'skep.language';

const files = import.meta.glob<ResourceKey>('./locales/*/*.json', { eager: true, import: 'default' });
const resources: Resource = {};
for (const [path, strings] of Object.entries(files)) {
  const [language = '', namespace = ''] = path.replace('.json', '').split('/').slice(-2);
  (resources[language] ??= {})[namespace] = strings;
}

i18next.on('languageChanged', (language) => {
  document.documentElement.lang = language;
});

await i18next.use(initReactI18next).init({
  resources,
  lng: localStorage.getItem(STORAGE_KEY) ?? (navigator.language.startsWith('zh') ? 'zh-CN' : 'en'),
  fallbackLng: 'en',
  defaultNS: 'common',
  fallbackNS: 'common',
  // React escapes what it renders.
  interpolation: { escapeValue: false },
});

export function chooseLanguage(language: string): void {
  localStorage.setItem(STORAGE_KEY, language);
  void i18next.changeLanguage(language);
}
