import { DataList } from '@mantine/core';
import type { ReactNode } from 'react';

/** Labelled values. A pair with no value is left out. */
export function Facts({
  items,
  labelWidth = 130,
}: {
  items: [label: string, value: ReactNode][];
  labelWidth?: number;
}): ReactNode {
  return (
    <DataList gap={8} labelWidth={labelWidth}>
      {items
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([label, value]) => (
          <DataList.Item key={label}>
            <DataList.ItemLabel>{label}</DataList.ItemLabel>
            <DataList.ItemValue miw={0}>{value}</DataList.ItemValue>
          </DataList.Item>
        ))}
    </DataList>
  );
}
