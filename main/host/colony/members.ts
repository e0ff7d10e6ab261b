import { memberRecordSchema, type MemberStore } from '../../colony/queen/member.ts';
import { listSetting } from '../../storage/list-setting.ts';
import type { Host } from '../host.ts';

const secretName = (id: string): string => `colony:member:${id}`;

/** Members in the database, and their endpoint secrets in the vault. */
export function memberStore({ database, vault }: Host): MemberStore {
  const records = listSetting(database, 'colony-members', memberRecordSchema);
  return {
    async all() {
      const stored = (await records.get()).map(async (record) => ({
        record,
        secret: await vault.get(secretName(record.id)),
      }));
      return Promise.all(stored);
    },
    async put({ record, secret }) {
      const name = secretName(record.id);
      if (secret !== (await vault.get(name)))
        await (secret === undefined ? vault.delete(name) : vault.set(name, secret));
      await records.put(record);
    },
    async remove(id) {
      await records.remove(id);
      await vault.delete(secretName(id));
    },
  };
}
