<View className="e2l">
  <Style>
.e2l { --line: var(--color-neutral-border, #ccc); --quiet: var(--color-neutral-content-subtler, #777); --yes: #1f8a4c; --no: #d42020; display: flex; flex-direction: column; gap: 8px; font-size: 14px; line-height: 1.35; }
.e2l .lsf-text-area, .e2l .lsf-text-area *, .e2l .lsf-choices, .e2l .lsf-choices *, .e2l .lsf-labels, .e2l .lsf-label, .e2l h4 { margin: 0 !important; }
.e2l h4 { font-size: 12px; font-weight: 400; line-height: 18px; letter-spacing: 0; color: var(--quiet); }
.e2l .lsf-row, .e2l .lsf-row div, .e2l .lsf-row p { min-width: 0; min-height: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; letter-spacing: 0; }
.e2l .lsf-row p, .e2l .lsf-richtext__container, .e2l .lsf-richtext__line { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
.e2l .lsf-choice, .e2l .lsf-choice__item, .e2l label { padding: 0; align-items: center; font-size: 13px; line-height: 22px; white-space: nowrap; }
.e2l .ant-input:focus { border-color: #0060ff; }
.e2l .lsf-richtext, .e2l .lsf-richtext__container { margin: 0; padding: 0 !important; letter-spacing: 0; }
.e2l .ant-checkbox { top: 0; }
.e2l .ant-checkbox + span { padding: 0 0 0 6px; }
.e2l label::after { content: none; }
.e2l sup { position: static; padding-left: 4px; font-size: 12px; font-weight: 400; vertical-align: baseline; color: var(--quiet); }
.e2l .ant-input { width: 100%; height: 24px; min-height: 0; padding: 0 6px !important; box-shadow: none !important; font-size: 13px; unicode-bidi: plaintext; }
.e2l .ant-form-item-control-input { min-height: 0; }
.e2l .ant-form-item-control-input-content { padding: 0; }
.e2l-told form, .e2l-told .lsf-textarea__actions, .e2l .e2l-optional:not(:has(.lsf-row)) { display: none; }

.e2l-columns { display: grid; grid-template-columns: minmax(0, 8fr) minmax(0, 5fr); gap: 16px; align-items: start; }
.e2l-column { display: flex; flex-direction: column; gap: 6px; max-height: calc(100vh - var(--around, 152px)); }
.lsf-topbar ~ .lsf-wrapper .e2l { --around: 194px; }
.e2l-scrolls { min-height: 0; overflow-y: auto; }
.e2l ::-webkit-scrollbar { width: 8px; }
.e2l ::-webkit-scrollbar-thumb { border-radius: 4px; background: var(--quiet); }
.e2l-evidence { display: flex; align-items: center; gap: 8px; }
.e2l-evidence .lsf-label { height: 22px; font-size: 12px; }
.e2l-findings { flex: none; max-height: 122px; overflow-y: auto; padding: 3px 8px; border-left: 3px solid #e0a100; background: #e0a1001c; font-size: 13px; line-height: 19px; }

.e2l-headline { order: -1; display: flex; flex-wrap: wrap; align-items: center; gap: 2px 6px; font-size: 15px; font-weight: 600; line-height: 24px; }
.e2l .e2l-headline h4 { font: inherit; color: inherit; }
.e2l-act { display: var(--act, none); padding: 0 8px; border-radius: 12px; background: #8080802a; font-size: 14px; }
.e2l-act-split, .e2l-act-out { background: #e0a10050; }
.e2l-act-move, .e2l-act-typed, .e2l-act-1, .e2l-act-2, .e2l-act-3 { background: #1f8a4c40; }

.e2l-name { flex: none; padding: 0 4px 0 8px; border-left: 3px dashed var(--quiet); }
.e2l-typed .lsf-text-area { display: flex; flex-direction: column-reverse; }
.e2l-typed .lsf-row { font-size: 16px; font-weight: 600; line-height: 24px; }
.e2l-typed .lsf-textarea__region { display: flex; flex-direction: row; align-items: center; gap: 4px; }
.e2l-typed .lsf-textarea__actions { position: static; display: flex; flex: none; gap: 0; opacity: 1; visibility: visible; }
.e2l .e2l-typed button { position: static; flex: none; width: 22px; min-width: 0; height: 22px; min-height: 0; padding: 3px; border: 0; background: none; box-shadow: none; opacity: 0.7; }
.e2l .e2l-typed button span { padding: 0; }
.e2l .e2l-typed .lsf-row input { flex: 1; min-width: 0; height: 24px; min-height: 0; padding: 0 6px; font: inherit; }
.e2l-small .e2l-typed .lsf-row { font-size: 13px; font-weight: 400; }
@keyframes e2l-odd { from, to { visibility: hidden; } }
.e2l-typed:has(.lsf-row:last-child:nth-child(odd)) form { animation-name: e2l-odd; }
@keyframes e2l-even { from, to { visibility: hidden; } }
.e2l-typed:has(.lsf-row:last-child:nth-child(even)) form { animation-name: e2l-even; }
.e2l-typed form { animation-duration: 0.01s; }
.e2l-typed form:focus-within { animation-play-state: paused; }
.e2l-one .lsf-row:not(:last-child) p, .e2l-one:has(form input:not(:placeholder-shown)) p, .e2l-name:has(input:checked) .e2l-typed :is(p, input) { text-decoration: line-through; opacity: 0.5; }
.e2l-name:has(input:checked) form { display: grid; height: 24px; font-size: 12px; line-height: 24px; color: var(--quiet); }
.e2l-name:has(input:checked) form::before { content: 'The ticked name counts. To type one, untick it.'; }
.e2l-name:has(input:checked) .ant-form-item { display: none; }
.e2l-confirmed { font-size: 12px; line-height: 20px; color: var(--yes); }
.e2l-name:has(input:checked, .e2l-typed .lsf-row + .lsf-row, .e2l-typed form input:not(:placeholder-shown)) .e2l-confirmed { text-decoration: line-through; opacity: 0.5; }
.e2l-name:has(.e2l-confirmed .lsf-row) { border-left: 3px solid var(--yes); background: #1f8a4c14; }
.e2l-pick { display: grid; grid-template-columns: minmax(0, 1fr); margin-top: 2px; font-size: 13px; line-height: 20px; }
.e2l .e2l-pick :is(.lsf-choices, .e2l-told:has(.lsf-row), .lsf-text-area, [data-testid='textarea-regions']) { display: contents; }
.e2l .e2l-pick .lsf-row { padding: 1px 22px 1px 24px; }
.e2l .e2l-pick .lsf-row p { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
.e2l-pick .lsf-choice:nth-child(1), .e2l-alternatives .lsf-row:nth-child(1) { grid-area: 1 / 1; }
.e2l-pick .lsf-choice:nth-child(2), .e2l-alternatives .lsf-row:nth-child(2) { grid-area: 2 / 1; }
.e2l-pick .lsf-choice:nth-child(3), .e2l-terms .lsf-row { grid-area: 3 / 1; }
.e2l-alternatives .lsf-row:nth-child(n + 3) { display: none; }
.e2l .e2l-pick .lsf-choice { z-index: 1; }
.e2l .e2l-pick :is(.lsf-choice__item, label) { display: flex; align-items: flex-start; width: 100%; height: 100%; }
.e2l .e2l-pick .ant-checkbox { top: 2px; }
.e2l .e2l-pick .ant-checkbox + span { flex: 1; text-align: right; font-size: 0; line-height: 20px; }
.e2l .e2l-pick sup { float: right; line-height: 22px; }
.e2l .e2l-terms .lsf-row p::before { content: 'Top terms: '; color: var(--quiet); }
.e2l-pick:not(:has(.e2l-alternatives .lsf-row)) .lsf-choice:nth-child(1) { --absent: 'There is no such name. Untick this.'; }
.e2l-pick:not(:has(.e2l-alternatives .lsf-row)) .lsf-choice:nth-child(1):not(:has(:checked)) { display: none; }
.e2l-pick:not(:has(.e2l-alternatives .lsf-row + .lsf-row)) .lsf-choice:nth-child(2) { --absent: 'There is no such name. Untick this.'; }
.e2l-pick:not(:has(.e2l-alternatives .lsf-row + .lsf-row)) .lsf-choice:nth-child(2):not(:has(:checked)) { display: none; }
.e2l-pick:not(:has(.e2l-terms .lsf-row)) .lsf-choice:nth-child(3) { --absent: 'There is no such name. Untick this.'; }
.e2l-pick:not(:has(.e2l-terms .lsf-row)) .lsf-choice:nth-child(3):not(:has(:checked)) { display: none; }
.e2l-pick .ant-checkbox + span::before { content: var(--absent, ''); float: left; font-size: 13px; color: var(--no); }

.e2l-others { display: flex; flex-direction: column; gap: 6px; }
.e2l-others .e2l-candidate { display: flex; flex-direction: column; min-height: 88px; }
.e2l-candidate .e2l-told { min-height: 0; overflow-y: auto; }
.e2l-candidate { padding: 3px 8px; border: 1px solid var(--line); border-radius: 6px; font-size: 13px; }
.e2l-candidate:has(input:checked) { border-color: var(--yes); background: #1f8a4c14; }
.e2l .e2l-candidate .lsf-row:first-child p { font-weight: 600; unicode-bidi: normal; }
.e2l .e2l-candidate:has(input) .lsf-row:nth-child(2) { border: 0; font-size: 12px; color: var(--quiet); }
.e2l .e2l-candidate .lsf-row + .lsf-row { padding: 1px 0; border-top: 1px solid #80808030; }
.e2l .e2l-candidate .lsf-choice { padding-right: 12px; }
.e2l:has(.e2l-candidate-1 .lsf-row):has(.e2l-candidate-1 input[name='Same entity']:checked) .e2l-act-1 { --act: block; }
.e2l:has(.e2l-candidate-2 .lsf-row):has(.e2l-candidate-2 input[name='Same entity']:checked) .e2l-act-2 { --act: block; }
.e2l:has(.e2l-candidate-3 .lsf-row):has(.e2l-candidate-3 input[name='Same entity']:checked) .e2l-act-3 { --act: block; }
.e2l:not(:has(.e2l-name .e2l-typed .lsf-row, .e2l-name .e2l-typed form input:not(:placeholder-shown), .e2l-name input:checked)) .e2l-act.e2l-act-name { display: none; }

.e2l-record { flex: none; max-height: 36vh; overflow-y: auto; }
.e2l-record .lsf-richtext, .e2l-record .lsf-richtext__container { font-size: 17px; line-height: 25px; }
.e2l-cluster { display: flex; align-items: center; gap: 8px; }
.e2l .e2l-cluster :is(.lsf-text-area, [data-testid='textarea-regions']) { display: flex; flex-direction: row-reverse; gap: 8px; }
.e2l .e2l-cluster [data-testid='textarea-regions'] { flex-direction: row; }
.e2l-cluster form { width: 240px; }
.e2l .e2l-cluster [data-testid='htx-textbox-edit-button'] { display: none; }
.e2l { --alone: block; }
.e2l:where(:has(.e2l-cluster .lsf-row)) { --alone: none; --keep: block; --name: block; }
.e2l:where(:has(.e2l-cluster .lsf-row):has(.e2l-split .lsf-row):not(:has(.e2l-split :checked))) { --keep: none; --split: block; }
.e2l:where(:has(.e2l-flags :checked)) { --alone: none; --keep: none; --split: none; --name: none; --left: 0.4; --out: block; }
.e2l:where(:has(.e2l-candidate-1 .lsf-row):has(.e2l-candidate-1 .lsf-choice + .lsf-choice :checked), :has(.e2l-candidate-2 .lsf-row):has(.e2l-candidate-2 .lsf-choice + .lsf-choice :checked), :has(.e2l-candidate-3 .lsf-row):has(.e2l-candidate-3 .lsf-choice + .lsf-choice :checked), :has(.e2l-cluster .lsf-row + .lsf-row, .e2l-cluster input:not(:placeholder-shown))) { --alone: none; --keep: none; --split: none; --name: none; --left: 0.4; --out: none; --move: block; }
.e2l:where(:has(.e2l-name .e2l-typed .lsf-row + .lsf-row, .e2l-name .e2l-typed form input:not(:placeholder-shown))) { --name: block; }
.e2l:has(.e2l-cluster .lsf-row + .lsf-row, .e2l-cluster input:not(:placeholder-shown)) :is(.e2l-act-1, .e2l-act-2, .e2l-act-3) { display: none; }
.e2l-name .e2l-typed .lsf-row:first-child, .e2l-pick { opacity: var(--left); }
.e2l-act-alone { --act: var(--alone); }
.e2l-act-keep { --act: var(--keep); }
.e2l-act-split { --act: var(--split); }
.e2l-act-out { --act: var(--out); }
.e2l-act-move { --act: var(--move); }
.e2l-act-name { --act: var(--name); }

  </Style>
  <View className="e2l-headline">
    <View className="e2l-told e2l-optional"><TextArea name="headline" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
    <Header value="Submit will" size="5"/>
    <View className="e2l-act e2l-act-alone"><Header value="leave it on its own" size="5"/></View>
    <View className="e2l-act e2l-act-keep"><Header value="confirm its cluster" size="5"/></View>
    <View className="e2l-act e2l-act-split"><Header value="split its cluster" size="5"/></View>
    <View className="e2l-act e2l-act-out"><Header value="take it out of its cluster" size="5"/></View>
    <View className="e2l-act e2l-act-move"><Header value="move it to the other cluster" size="5"/></View>
    <View className="e2l-act e2l-act-1"><Header value="join →1" size="5"/></View>
    <View className="e2l-act e2l-act-2"><Header value="join →2" size="5"/></View>
    <View className="e2l-act e2l-act-3"><Header value="join →3" size="5"/></View>
    <View className="e2l-act e2l-act-name"><Header value="confirm the name" size="5"/></View>
  </View>
  <View className="e2l-columns">
    <View className="e2l-column">
      <View className="e2l-record"><Text name="text" value="$text"/></View>
      <View className="e2l-evidence">
        <Labels name="label" toName="text"><Label value="Evidence" background="#2e9e5b" hotkey="e"/></Labels>
        <Header value="These words tell the entity. To add some, press e and drag over them." size="5"/>
      </View>
      <View className="e2l-told e2l-optional e2l-findings"><TextArea name="findings" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
      <View className="e2l-split e2l-findings e2l-optional">
        <View className="e2l-told e2l-optional"><TextArea name="split" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        <Choices name="whole" toName="text" choice="single"><Choice value="No, it is one entity" hotkey="m"/></Choices>
      </View>
      <View className="e2l-flags">
        <Choices name="flags" toName="text" choice="multiple">
          <Choice value="Take this record out of its cluster" alias="Wrong record" hotkey="w"/>
        </Choices>
      </View>
      <View className="e2l-told e2l-optional e2l-candidate e2l-scrolls"><TextArea name="mates" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
      <View className="e2l-cluster e2l-small">
        <Header value="Cluster" size="5"/>
        <View className="e2l-typed e2l-one"><TextArea name="cluster" toName="text" editable="true" rows="1" placeholder="To move the record, type another id"/></View>
      </View>
    </View>
    <View className="e2l-column">
      <View className="e2l-name">
        <View className="e2l-name-title"><Header value="Name" size="5"/></View>
        <View className="e2l-typed e2l-one"><TextArea name="name" toName="text" editable="true" rows="1" placeholder="Type a better name, then Enter"/></View>
        <View className="e2l-told e2l-optional e2l-confirmed"><TextArea name="confirmed" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        <View className="e2l-pick">
          <Choices name="pick" toName="text" choice="single">
            <Choice value="Use 2" hotkey="2"/>
            <Choice value="Use 3" hotkey="3"/>
            <Choice value="Top terms" hotkey="t"/>
          </Choices>
          <View className="e2l-told e2l-optional e2l-alternatives"><TextArea name="alternatives" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <View className="e2l-told e2l-optional e2l-terms"><TextArea name="terms" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        </View>
      </View>
      <View className="e2l-scrolls e2l-others">
        <View className="e2l-candidate e2l-candidate-1 e2l-optional">
          <View className="e2l-told e2l-optional"><TextArea name="candidate1" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same1" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="j"/>
            <Choice value="Move only this record" alias="Only this record" hotkey="shift+j"/>
          </Choices>
        </View>
        <View className="e2l-candidate e2l-candidate-2 e2l-optional">
          <View className="e2l-told e2l-optional"><TextArea name="candidate2" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same2" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="k"/>
            <Choice value="Move only this record" alias="Only this record" hotkey="shift+k"/>
          </Choices>
        </View>
        <View className="e2l-candidate e2l-candidate-3 e2l-optional">
          <View className="e2l-told e2l-optional"><TextArea name="candidate3" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same3" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="l"/>
            <Choice value="Move only this record" alias="Only this record" hotkey="shift+l"/>
          </Choices>
        </View>
      </View>
    </View>
  </View>
</View>
