import { useTranslation } from 'react-i18next';

/** A caller's id is its DID, whose fourth field is its name. */
export function useCallerName(): (callerId: string) => string {
  useTranslation('tasks');
  return (callerId) => callerId.split(':')[3] ?? callerId;
}
